format: 1
parameters: {n: 2, pause: 1s}
variables:
  a: {type: int, value: 7}
  b: 1.5
  names: [x, y]
  flag: true
  line: hello
tree:
  parallel:
    - sequence: [set: $a = $a / $n, set: $a = $a * 3, set: '$b = random(0, 2)', set: '$line = $names[$n]']
      shuffle: true
    - choose: [{say: $line, weight: 2}, {play: wave, weight: 1}]
    - {if: $a > 1, then: {face: 90}, else: {go: {to: spot, pace: 2}}}
    - priority: [{when: npcs_near(5) > 0, then: {wait_ticks: 2}}, {when: daytime(), then: rest}]
    - {repeat: {call: 'list_add($names, "z")'}, count: 3}
    - {loop: {not: fail}, count: $n, before: $a >= 0, after: {do: $a = $a + 1}}
    - {keep: {emit: {event: alarm, within: 10, value: 1}}, ticks: 3}
    - {limit: {wait: [1s, 2s]}, count: 1, events: {event: alarm, run: idle}}
    - {wait_until: list_length($names) > 2, then: {log: done}}
    - {run: stroll, with: {pace: $b}}
  fail_on: all
  restart: true
