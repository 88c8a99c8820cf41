message: Let readers share the cache
bugs: []
before:
  cache.go: |
    package app

    import "sync"

    type cache struct {
    	mu     sync.Mutex
    	values map[string]string
    }

    func (c *cache) get(key string) string {
    	c.mu.Lock()
    	defer c.mu.Unlock()
    	return c.values[key]
    }

    func (c *cache) replace(values map[string]string) {
    	c.mu.Lock()
    	defer c.mu.Unlock()
    	c.values = values
    }
after:
  cache.go: |
    package app

    import "sync"

    type cache struct {
    	mu     sync.RWMutex
    	values map[string]string
    }

    func (c *cache) get(key string) string {
    	c.mu.RLock()
    	defer c.mu.RUnlock()
    	return c.values[key]
    }

    func (c *cache) replace(values map[string]string) {
    	c.mu.Lock()
    	defer c.mu.Unlock()
    	c.values = values
    }
