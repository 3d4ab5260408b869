"""Finding phrases in running speech: cut it into windows, search each, and weigh what is found."""
