"""The systems that come with Lexboard, each written like a plug-in."""
