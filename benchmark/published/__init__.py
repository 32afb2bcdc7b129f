"""Results that come with Lexboard: the official ones, published files and recorded runs."""
