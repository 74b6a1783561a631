"""Work with a module that the user wrote in PyTorch: call it, look inside it, check it and train it."""
