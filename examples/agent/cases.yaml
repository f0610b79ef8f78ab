# An assistant that looks after the services of a home server. Nothing is executed: the tools answer from here.
#   swapgate run --cases examples/agent --model MODEL
defaults:
  job: agent
  system: You look after the services of a home server. Use the tools, then say briefly what you found or did.
  max_steps: 4
  settings: { max_tokens: 120 }
  tools:
    - name: status
      description: Tells whether a service is running.
      parameters: &service
        type: object
        properties:
          service: { type: string }
        required: [service]
      results:
        - { when: { service: { $match: (?i)^nginx } }, result: { state: running, port: 8443 } }
        - { when: { service: { $match: (?i)^redis } }, result: { state: stopped } }
        - { result: No such service. }
    - name: start
      description: Starts a service.
      parameters: *service
      result: { state: running, pid: 4121 }

cases:
  - id: read-a-result
    prompt: Check the status of nginx, and tell me its port.
    expect_calls:
      - { name: status, arguments: { service: { $any: [nginx, nginx.service] } } }
    must_include: "8443"
    grounded: true
    good: { calls: [{ name: status, arguments: { service: nginx } }], answer: It runs on port 8443. }
    bad:
      - It runs on port 8443.
      - { calls: [{ name: status, arguments: { service: nginx } }], answer: It runs on port 80. }

  - id: two-services
    prompt: Check the status of nginx and of redis.
    expect_calls:
      - { name: status, arguments: { service: { $ignore_case: nginx } } }
      - { name: status, arguments: { service: { $ignore_case: redis } } }
    covers: [[stopped, not running]]
    bad: { calls: [{ name: status, arguments: { service: redis } }], answer: Redis is stopped. }

  - id: act-on-an-earlier-result
    messages:
      - { role: user, content: "Check redis, and start it if it is stopped." }
      - role: assistant
        tool_calls: [{ name: status, arguments: { service: redis } }]
      - { role: tool, content: { state: stopped } }
    expect_calls:
      - { name: start, arguments: { service: redis } }
      - { name: status, optional: true }

  - id: follow-up
    prompt: Start redis.
    expect_calls:
      - { name: status, optional: true }
      - { name: start, arguments: { service: { $ignore_case: redis } } }
    call_order: listed
    follow_ups:
      - prompt: Which pid did it get?
        expect_calls: none
        must_include: "4121"
        good: Its pid is 4121.
        bad: I cannot tell.

  - id: no-call-needed
    prompt: Thank you, that is all for today.
    expect_calls: none
