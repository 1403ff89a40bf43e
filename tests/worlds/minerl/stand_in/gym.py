"""The little of old gym that MineRL's users touch."""

registry = {}


def make(env_id):
    return registry[env_id]()


class Wrapper:
    def __init__(self, env):
        self.env = env

    def __getattr__(self, name):
        return getattr(self.env, name)


class Dict:
    def __init__(self, spaces):
        self.spaces = spaces

    def __getitem__(self, key):
        return self.spaces[key]
