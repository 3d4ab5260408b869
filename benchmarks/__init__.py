"""Speed, memory and application figures. README.md says how to run them."""
