"""What a function finds when it starts: its live-in registers, its scratch memory and its LDS."""
