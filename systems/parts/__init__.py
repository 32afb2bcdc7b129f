"""The steps that systems are composed of."""
