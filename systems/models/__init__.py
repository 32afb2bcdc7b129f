"""Language models behind one interface, on the tuned back end or on minicons."""
