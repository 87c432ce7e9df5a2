batch_seconds: 90
uci: false
