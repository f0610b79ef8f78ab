# Reading receipts. It needs a model with vision, on Ollama, llama-server or an OpenAI-compatible server.
#   swapgate run --cases examples/receipts --host URL --model MODEL
defaults:
  job: receipts
  settings: { max_tokens: 60 }

cases:
  - id: bakery-total
    images: images/bakery.png
    prompt: What is the total on this receipt?
    number: 12.5
    good: The total is 12.50.
    bad: The total is 4.20.
    follow_ups:
      - prompt: What is the name of the shop?
        covers: Corner Bakery

  - id: hardware-as-json
    images: images/hardware.png
    prompt: Give the shop's name and the total of this receipt as JSON.
    response_format:
      type: object
      properties:
        shop: { type: string }
        total: { type: number }
      required: [shop, total]
    json_like:
      shop: { $ignore_case: Hill Hardware }
      total: { $near: [46.35, 0.005] }
    good: '{"shop": "HILL HARDWARE", "total": 46.35}'
    bad: '{"shop": "Hill Hardware", "total": 24}'
