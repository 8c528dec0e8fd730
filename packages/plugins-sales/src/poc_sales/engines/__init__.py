"""The built-in sales engines and the parts they share."""
