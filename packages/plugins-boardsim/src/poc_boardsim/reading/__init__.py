"""Turns a pitch into claims. The board, not the reader, decides which of them are true."""
