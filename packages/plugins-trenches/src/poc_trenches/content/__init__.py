"""What a crisis is made of: the theatre, replay and tuning files, and their readers."""
