"""Episodes that were played elsewhere: videos, BASALT's folders and human demonstrations."""
