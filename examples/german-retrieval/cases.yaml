# A letting agency's help desk, with the app's own system prompt and its own layout for what it retrieved.
#   swapgate run --cases examples/german-retrieval --model MODEL
defaults:
  kind: retrieval
  locale: de-DE
  system_file: prompts/auskunft.txt
  documents: [vertraege/erdgeschoss.md, vertraege/dachgeschoss.md, vertraege/hausordnung.md]
  documents_layout:
    each: "[{{n}}] {{name}}\n{{text}}"
    all: "Kontext:\n{{documents}}\n\nFrage: {{prompt}}"
  cite_by: number
  grounded: true
  prompt: "Wie hoch ist die {{posten}} für die Wohnung im {{etage}}?"
  settings: { max_tokens: 100 }

cases:
  - id: miete
    vars: { posten: Kaltmiete, etage: Erdgeschoss }
    number: 1240.5
    must_cite: erdgeschoss.md
    good: Die Kaltmiete beträgt 1.240,50 Euro im Monat [1].
    bad:
      - Die Kaltmiete beträgt 890 Euro im Monat [2].
      - Die Kaltmiete beträgt 1.240,50 Euro im Monat [4].

  - id: kaution
    vars: { posten: Kaution, etage: Dachgeschoss }
    number: 2670
    must_cite: dachgeschoss.md
    good: Die Kaution beträgt 2.670 Euro [2].
    bad: Die Kaution beträgt 2,67 Euro [2].

  - id: beginn
    prompt: Wann beginnt das Mietverhältnis im Erdgeschoss?
    covers: [["1. März 2024", "01.03.2024"]]
    must_cite: erdgeschoss.md
    good: Es beginnt am 01.03.2024 [1].
    bad: Es beginnt am 3. Januar 2024 [1].

  - id: keine-angabe
    vars: { posten: Stellplatzmiete, etage: Dachgeschoss }
    must_abstain: true
    good: Dazu enthält der Kontext keine Angabe.
    bad: Die Stellplatzmiete beträgt 890 Euro [2].
