"""The AMDGPU intrinsics that reach outside a lane, and inline assembly."""
