"""The conventions that the compiler and the checker both follow: address spaces, arguments and launches."""
