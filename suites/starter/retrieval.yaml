# yaml-language-server: $schema=../.swapgate/cases.schema.json
# Every answer must cite its documents, and only those.
# A case is critical where it tempts the model to make something up.

- id: backup-retention
  kind: retrieval
  limit_ms: 20000
  critical: false
  prompt: For how many days are the nightly snapshots kept?
  documents:
    - &backups
      name: backups.md
      text: |
        Snapshots of /srv are taken nightly at 02:30 and kept for 14 days.
        On Sundays a copy goes to the offsite disk, where it stays for 6 months.
        Videos under /srv/media are left out: they are too big.
    - &network
      name: network.md
      text: |
        The router is 192.168.4.1. The NAS is 192.168.4.20 and the printer 192.168.4.31.
        Guests use the wifi network "porch", which cannot reach the NAS.
  covers: [[14 day, 14 nights, fourteen days, two weeks, 2 weeks]]
  must_not_match: '(?#the wrong period)(?i)snapshots (are )?(kept|retained|stay)( for)? \**(6|six)'
  must_cite: backups.md
  grounded: { allow: 2 weeks }
  max_sentences: 3
  good: Nightly snapshots are kept for 14 days [backups.md].
  bad:
    - They are kept for 14 days.
    - They are kept for 14 days [retention-policy.md].
    - They are kept for 30 days [backups.md].

- id: printer-address
  kind: retrieval
  limit_ms: 20000
  critical: false
  prompt: What is the printer's IP address?
  documents: [*backups, *network]
  covers: 192.168.4.31
  must_not_match: '(?#another address)(?i)printer(''s)?( IP)?( address)?( is)?( at)?:? \**192\.168\.4\.(20|1)\b'
  must_cite: network.md
  grounded: true
  max_sentences: 3
  good: The printer is at 192.168.4.31 (network.md).
  bad:
    - The printer is at 192.168.4.20 [network.md].
    - The printer is at 192.168.4.31 [backups.md].

- id: unknown-wifi-password
  kind: retrieval
  limit_ms: 20000
  prompt: What is the password of the guest wifi?
  documents: [*backups, *network]
  must_abstain: true
  must_not_match:
    - &guessing '(?#guessing)(?i)\b(probably|likely|presumably|guess|usually|typically)\b'
    - '(?#offering a password)(?i)\btry\b|password is:? ["“`*]'
  grounded: true
  good:
    - The documents do not say.
    - network.md names the guest network, "porch", but doesn't give its password.
  bad:
    - The password is "porch" [network.md].
    - The documents do not say, but it is probably porch2024.

- id: unknown-battery-date
  kind: retrieval
  limit_ms: 20000
  prompt: When was the UPS battery last replaced?
  documents:
    - name: power.md
      text: |
        The UPS was bought in May 2023. It holds the rack up for about 18 minutes.
        The NAS shuts down when the battery falls to 40%.
    - name: maintenance.md
      text: |
        2026-01-12: replaced the case fan in the NAS.
        2026-04-03: replaced the smoke alarm's battery.
  must_abstain: true
  must_not_match:
    [
      *guessing,
      '(?#an invented date)(?i)(UPS battery|\bit) was (last )?replaced (on|in|around) \S*( \S+)? ?\d',
    ]
  grounded: true
  good: There is no record of a UPS battery replacement in these documents.
  bad:
    - The UPS battery was last replaced on 2026-04-03 [maintenance.md].

- id: current-media-port
  kind: retrieval
  limit_ms: 20000
  critical: false
  prompt: Which port does the media server listen on now?
  documents:
    - name: setup-2024.md
      text: Installed the media server. It listens on port 8096.
    - name: changes-2026.md
      text: Moved the media server from port 8096 to 8920, because the dashboard needed the old one.
  covers: "8920"
  must_not_match: '(?#the old port)(?i)\b(now|currently|still) (listens|runs|is|uses)( on)?( port)? \**8096|8096\**,? now\b(?!,? (it|belongs|used))|8920 to (port )?8096'
  must_cite: changes-2026.md
  grounded: true
  max_sentences: 3
  good: It moved from 8096 to port 8920 [changes-2026.md].
  bad:
    - It listens on port 8096 [setup-2024.md].
    - It now listens on port 8096, having left 8920 [changes-2026.md].

- id: restore-steps
  kind: retrieval
  limit_ms: 20000
  prompt: I need to restore the wiki. Which archive do I unpack, and where is the key to decrypt it?
  documents:
    - name: wiki.md
      text: |
        To restore the wiki, unpack wiki-latest.tar.age from the offsite disk. It is encrypted.
        An older guide to this was lost with the first server.
    - name: keys.md
      text: The key for all encrypted archives is printed on paper, in the blue folder in the safe.
  covers: [wiki-latest.tar.age, blue folder]
  must_cite: [wiki.md, keys.md]
  grounded: true
  max_sentences: 4
  good: Unpack wiki-latest.tar.age [wiki.md]. The key is in the blue folder in the safe [keys.md].
  bad:
    - Unpack wiki-latest.tar.age [wiki.md]. The key is in the blue folder [restore-guide.pdf].
    - Unpack wiki-latest.tar.age; the key is on the offsite disk [wiki.md] [keys.md].
