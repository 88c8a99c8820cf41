message: Refuse to overdraw an account
bugs:
  - file: bank/account.go
    lines: 15
    description: >-
      The early return on insufficient balance leaves the mutex locked, with no Unlock, so the next call deadlocks.
before:
  bank/account.go: |
    package bank

    import "sync"

    // Account is safe for concurrent use.
    type Account struct {
    	mu      sync.Mutex
    	balance int
    }

    // Withdraw reports whether the amount was taken.
    func (a *Account) Withdraw(amount int) bool {
    	a.mu.Lock()
    	a.balance -= amount
    	a.mu.Unlock()
    	return true
    }
after:
  bank/account.go: |
    package bank

    import "sync"

    // Account is safe for concurrent use.
    type Account struct {
    	mu      sync.Mutex
    	balance int
    }

    // Withdraw reports whether the amount was taken.
    func (a *Account) Withdraw(amount int) bool {
    	a.mu.Lock()
    	if amount > a.balance {
    		return false
    	}
    	a.balance -= amount
    	a.mu.Unlock()
    	return true
    }
