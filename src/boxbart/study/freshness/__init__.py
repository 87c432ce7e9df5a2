"""What a result depends on: our code, the user's, the libraries that they use and the files that they read."""
