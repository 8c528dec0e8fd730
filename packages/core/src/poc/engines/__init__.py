"""The two engines that can take any seat of any simulator."""
