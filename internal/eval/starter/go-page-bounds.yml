message: Page the list of orders
bugs:
  - file: orders/list.go
    lines: 17
    description: >-
      The end index is not clamped to the length, so a partial last page slices out of range and panics, or exposes
      elements beyond the slice.
before:
  orders/list.go: |
    package orders

    // Order is one purchase.
    type Order struct{ ID int }

    // List returns the orders to show.
    func List(all []Order) []Order {
    	return all
    }
after:
  orders/list.go: |
    package orders

    // Order is one purchase.
    type Order struct{ ID int }

    // List returns the orders to show.
    func List(all []Order) []Order {
    	return all
    }

    // Page returns one page of the orders. Pages count from 0, and one past the end is empty.
    func Page(all []Order, page, size uint) []Order {
    	start := page * size
    	if start >= uint(len(all)) {
    		return nil
    	}
    	return all[start : start+size]
    }
