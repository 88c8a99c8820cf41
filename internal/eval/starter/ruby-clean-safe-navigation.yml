message: Greet users who have no profile
bugs: []
before:
  lib/greeting.rb: |
    module Greeting
      def self.for(user)
        "Hello, #{user.profile.name}"
      end
    end
after:
  lib/greeting.rb: |
    module Greeting
      def self.for(user)
        "Hello, #{user.profile&.name || "friend"}"
      end
    end
