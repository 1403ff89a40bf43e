"""The loop that runs itself: roll out, rate, refit, tune, and promote on a blind duel."""
