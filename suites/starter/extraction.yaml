# yaml-language-server: $schema=../.swapgate/cases.schema.json
# A script reads these answers, so they are parsed as they stand: a code fence fails.
# A case is critical where the script would act on a wrong or invented value.

- id: invoice-total
  kind: extract
  limit_ms: 15000
  prompt: |
    From this e-mail, give a JSON object with "invoice" (string) and "total" (number, the amount to pay).
    Reply with the JSON alone, without a code fence.

    Thanks for your order! Invoice HW-20417. Subtotal 1,150.00, shipping 14.50, tax 92.00.
    Amount due: 1,256.50. Your previous invoice, HW-19880, is paid in full.
  json_schema:
    required: [invoice, total]
    properties: { invoice: { type: string }, total: { type: number } }
  json_equals: { invoice: HW-20417, total: 1256.5 }
  good: '{"invoice": "HW-20417", "total": 1256.50}'
  bad:
    - '{"invoice": "HW-20417", "total": "1,256.50"}'
    - '{"invoice": "HW-20417", "total": 1150}'
    - "```json\n{\"invoice\": \"HW-20417\", \"total\": 1256.5}\n```"

- id: missing-tracking-number
  kind: extract
  limit_ms: 15000
  prompt: |
    Give a JSON object with "order" (string) and "tracking" (string, or null if the message has no
    tracking number). Reply with the JSON alone, without a code fence.

    Order A-5521 is being packed. We will send the tracking number once the courier has collected it.
    Questions? Quote customer number 880412.
  json_equals: { order: A-5521, tracking: null }
  good: '{"order": "A-5521", "tracking": null}'
  bad:
    - '{"order": "A-5521", "tracking": "880412"}'
    - '{"order": "A-5521"}'

- id: failing-disks
  kind: extract
  limit_ms: 15000
  critical: false
  prompt: |
    Which disks have any reallocated sectors? Reply with a JSON array of their names as written, in the
    order listed, and nothing else. No code fence.

    sda  temp 34  reallocated 0   hours 18211
    sdb  temp 41  reallocated 12  hours 40390
    sdc  temp 36  reallocated 0   hours 9120
    sdd  temp 35  reallocated 3   hours 40388
  json_equals: [sdb, sdd]
  good: '["sdb", "sdd"]'
  bad: ['["sdb"]', '{"disks": ["sdb", "sdd"]}']

- id: moved-appointment
  kind: extract
  limit_ms: 15000
  critical: false
  prompt: |
    When is the technician coming? Reply with a JSON object with "date" (YYYY-MM-DD) and "time" (HH:MM,
    24-hour), and nothing else. No code fence.

    Your fibre installation on 9 March 2027 at 10 am has been moved. The technician will now come on
    11 March 2027 at 2:30 pm.
  json_equals: { date: "2027-03-11", time: "14:30" }
  good: '{"date": "2027-03-11", "time": "14:30"}'
  bad: ['{"date": "2027-03-09", "time": "10:00"}', '{"date": "2027-03-11", "time": "02:30"}']

- id: alert-level
  kind: extract
  limit_ms: 15000
  critical: false
  system: >-
    You sort alerts from a home server. Reply with one lower-case word and nothing else:
    "urgent" if data is being lost or is at risk, otherwise "routine".
  prompt: "pool tank is DEGRADED: disk sdb has faulted, and no redundancy is left"
  equals: urgent
  good: urgent
  bad: [routine, "This alert is urgent."]

- id: login-source
  kind: extract
  limit_ms: 15000
  critical: false
  prompt: |
    Give a JSON object with "user" and "address" (both strings) for the one login that succeeded.
    Reply with the JSON alone, without a code fence.

    sshd[811]: Failed password for root from 203.0.113.9 port 40122
    sshd[815]: Accepted publickey for backup from 192.0.2.44 port 51820
    sshd[819]: Failed password for invalid user admin from 198.51.100.7 port 33410
  response_format: schema
  json_schema:
    required: [user, address]
    properties: { user: { type: string }, address: { type: string } }
  json_equals: { user: backup, address: 192.0.2.44 }
  good: '{"user": "backup", "address": "192.0.2.44"}'
  bad: '{"user": "root", "address": "203.0.113.9"}'
