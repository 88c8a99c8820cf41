message: Close the file when parsing fails
bugs: []
before:
  settings.py: |
    import json


    def load(path):
        f = open(path, encoding="utf-8")
        settings = json.load(f)
        f.close()
        return settings
after:
  settings.py: |
    import json


    def load(path):
        with open(path, encoding="utf-8") as f:
            return json.load(f)
