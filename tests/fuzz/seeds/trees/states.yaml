format: 1
variables: {rounds: 0}
tree:
  states:
    open: {do: {wait_ticks: 1}, next: count}
    count:
      before: {do: $rounds = $rounds + 1}
      next: [{to: shut, if: $rounds == 3}, {to: open, when: always}]
    shut: {do: [claim_slot, {between: [sunset, "04:00"]}, {end: success}], final: true}
