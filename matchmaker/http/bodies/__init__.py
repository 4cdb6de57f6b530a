"""What keeps a large body from taking the server's memory, or its time."""
