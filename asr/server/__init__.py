"""The Wyoming protocol, which Home Assistant speaks: speech to text and wake words."""
