"""What a served session takes from outside: news feeds, and models' decisions."""
