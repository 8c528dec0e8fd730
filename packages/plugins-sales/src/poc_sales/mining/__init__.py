"""Learns a procedure graph and a precedent store from won and lost conversations."""
