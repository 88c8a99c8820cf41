message: Do not underflow when stock runs out
bugs: []
before:
  src/stock.rs: |
    /// Returns what is left, which is never below zero.
    pub fn remaining(stock: u32, sold: u32) -> u32 {
        stock - sold
    }
after:
  src/stock.rs: |
    /// Returns what is left, which is never below zero.
    pub fn remaining(stock: u32, sold: u32) -> u32 {
        stock.saturating_sub(sold)
    }
