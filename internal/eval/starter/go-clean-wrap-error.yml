message: Say which file could not be loaded
bugs: []
before:
  load.go: |
    package app

    import (
    	"encoding/json"
    	"os"
    )

    func load(name string) (map[string]string, error) {
    	data, err := os.ReadFile(name)
    	if err != nil {
    		return nil, err
    	}
    	var values map[string]string
    	if err := json.Unmarshal(data, &values); err != nil {
    		return nil, err
    	}
    	return values, nil
    }
after:
  load.go: |
    package app

    import (
    	"encoding/json"
    	"fmt"
    	"os"
    )

    func load(name string) (map[string]string, error) {
    	data, err := os.ReadFile(name)
    	if err != nil {
    		return nil, err
    	}
    	var values map[string]string
    	if err := json.Unmarshal(data, &values); err != nil {
    		return nil, fmt.Errorf("%s: %w", name, err)
    	}
    	return values, nil
    }
