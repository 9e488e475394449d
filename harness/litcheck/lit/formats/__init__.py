"""Test formats: each says which tests a folder holds, and how one of them runs."""
