"""Estimates a customer profile from recorded conversations."""
