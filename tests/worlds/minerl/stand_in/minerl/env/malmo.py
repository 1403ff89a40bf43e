import os


class InstanceManager:
    MINECRAFT_DIR = os.environ["STAND_IN"] + "/installed"
