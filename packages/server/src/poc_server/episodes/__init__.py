"""Episodes as the server holds them, and the one service that every route plays them through."""
