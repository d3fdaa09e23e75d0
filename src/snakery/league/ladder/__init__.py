"""The ladder, which keeps playing each player's last version and ranks them by mean score."""
