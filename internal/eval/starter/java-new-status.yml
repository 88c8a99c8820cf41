message: Add the refunded status
bugs:
  - file: src/Status.java
    lines: 4
    also: [src/Labels.java:7, src/Order.java:9]
    description: >-
      The switch in Labels.of has no case for the new REFUNDED status, so listing a refunded order throws
      IllegalStateException.
before:
  src/Status.java: |
    public enum Status {
        OPEN,
        PAID
    }
  src/Order.java: |
    public class Order {
        Status status = Status.OPEN;

        public void pay() {
            status = Status.PAID;
        }
    }
  src/Labels.java: |
    public class Labels {
        /** Called for each row of the list of orders. */
        public static String of(Order order) {
            switch (order.status) {
                case OPEN: return "Open";
                case PAID: return "Paid";
                default: throw new IllegalStateException("unknown status");
            }
        }
    }
after:
  src/Status.java: |
    public enum Status {
        OPEN,
        PAID,
        REFUNDED
    }
  src/Order.java: |
    public class Order {
        Status status = Status.OPEN;

        public void pay() {
            status = Status.PAID;
        }

        public void refund() {
            status = Status.REFUNDED;
        }
    }
