"""Pictures, and where and when they were taken. Every other package may import this one."""
