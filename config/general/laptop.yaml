batch_seconds: 40
uci: false
