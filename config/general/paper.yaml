seed: 1
batch_seconds: 120
uci: true
