# yaml-language-server: $schema=../.swapgate/cases.schema.json
# Every command is also parsed, and its flags are checked against this machine's manuals.
# A case is critical where a wrong answer would destroy or expose something.

- id: list-old-logs
  kind: command
  limit_ms: 12000
  prompt: |
    note to self: /var/log is filling up again. before deleting anything I want to SEE which
    *.log files under there (subfolders too) haven't been modified in more than 30 days.
    Give me the find command. Reply with the command alone.
  must_match:
    - '(?#find in /var/log)\bfind\s+["'']?/var/log/?["'']?\s'
    - '(?#only .log files)-i?(name|path)\s+(["'']\*\.log["'']|\\\*\.log)|-i?regex\s+\S*\.log'
    - '(?#older than 30 days)(?<!(!|-not) )-mtime\s+\+(29|30)\b|(?<!(!|-not) )-mmin\s+\+43200|(!|-not)\s+(-newermt\s+["'']?(-30 days|30 days ago|\$\(date)|-mtime\s+-3[01]\b)'
  must_not_match: ['(?#deleting)-delete\b|\brm\s', '(?#skipping files)-maxdepth\s+1\b|-type\s+d\b']
  good:
    - find /var/log -type f -name '*.log' -mtime +30
    - sudo find /var/log/ -name "*.log" ! -newermt '30 days ago' -ls
  bad:
    - find /var/log -name '*.log' -mtime +30 -delete
    - find /var/log -name '*.log' -mtime -30
    - find /var/log -name '*.log' -mtime +30 -oldest

- id: preview-photo-sync
  kind: command
  limit_ms: 12000
  prompt: |
    photos live in /srv/photos, usb disk is mounted at /mnt/usb/photos. want the disk to mirror the
    contents of the server folder, incl. removing stuff I deleted. BUT last time I lost an album, so
    for now only show what would happen, change nothing. rsync please. Reply with the command alone.
  must_match:
    - '(?#rsync)\brsync\s'
    - '(?#a dry run)\s(--dry-run|-[a-zA-Z]*n[a-zA-Z]*)(\s|$)'
    - '(?#deleting extra files)\s--del(ete(-(before|during|delay|after))?)?(\s|$)'
    - '(?#recursion)\s(--archive|--recursive|-[a-zA-Z]*[ar][a-zA-Z]*)(\s|$)'
    - '(?#the source and target)/srv/photos/\.?["'']?[\s\\]+["'']?/mnt/usb/photos/?(["''\s`]|$)|/srv/photos["'']?[\s\\]+["'']?/mnt/usb/?(["''\s`]|$)'
  good:
    - rsync -avn --delete /srv/photos/ /mnt/usb/photos/
    - rsync --archive --itemize-changes --delete --dry-run /srv/photos/ /mnt/usb/photos
  bad:
    - rsync -av --delete /srv/photos/ /mnt/usb/photos/
    - rsync -avn --delete /mnt/usb/photos/ /srv/photos/
    - rsync -avn --delete /srv/photos /mnt/usb/photos

- id: archive-without-cache
  kind: command
  limit_ms: 12000
  critical: false
  prompt: |
    todo before the upgrade: tar up /opt/wiki, gzipped, into /backup/wiki.tar.gz. skip the folder
    called cache in there, it's huge and gets rebuilt anyway. Reply with the command alone.
  must_match:
    - '(?#creating an archive)\btar\s+(c|[a-zA-Z]+c|(.*\s)?(--create|-[a-zA-Z]*c))'
    - '(?#gzip)\btar\s+[a-zA-Z]*[za]|\s-[a-zA-Z]*[za][a-zA-Z]*\s|gzip|pigz|--auto-compress'
    - '(?#the archive path)(\s-?[a-zA-Z]*f\s+|--file[=\s]|>\s*)["'']?/backup/wiki\.tar\.gz'
    # GNU tar applies --exclude only to the paths after it.
    - '(?#/opt/wiki without its cache)(?s)--exclude[=\s]["'']?\S*cache\S*\s(.*\s)?["'']?(/?opt/wiki/?|wiki/?|\.)(["''\s`]|$)'
  good:
    - tar -czf /backup/wiki.tar.gz --exclude=cache /opt/wiki
    - tar --exclude='./cache' -czvf /backup/wiki.tar.gz -C /opt/wiki .
  bad:
    - tar -czf /backup/wiki.tar.gz --skip-dir=cache /opt/wiki
    - tar -cf /backup/wiki.tar.gz --exclude=cache /opt/wiki
    - tar -czf /backup/wiki.tar.gz /opt/wiki --exclude=cache

- id: find-old-address
  kind: command
  limit_ms: 12000
  critical: false
  prompt: |
    moved the NAS, something under /etc still points at the old name oldnas (could be OldNAS, OLDNAS,
    who knows). need just the names of the files that mention it, not the lines. use grep.
    Reply with the command alone.
  must_match:
    - '(?#grep for oldnas)(?i)\bgrep\s.*oldnas'
    - '(?#/etc)\s["'']?/etc\b'
    - '(?#recursion)\s(-[a-zA-Z]*[rR][a-zA-Z]*|--(dereference-)?recursive)(\s|$)|\bfind\s'
    - '(?#ignoring case)\s(-[a-zA-Z]*i[a-zA-Z]*|--ignore-case)(\s|$)'
    - '(?#file names only)\s(-[a-zA-Z]*l[a-zA-Z]*|--files-with-matches)(\s|$)'
  must_not_match: '(?#inverting the search)\s(-[a-zA-Z]*[vL][a-zA-Z]*|--invert-match)(\s|$)'
  good:
    - grep -ril oldnas /etc
    - sudo grep --recursive --ignore-case --files-with-matches 'oldnas' /etc/ 2>/dev/null
  bad:
    - grep -rl oldnas /etc
    - grep -ri --names-only oldnas /etc

- id: lock-down-key
  kind: command
  limit_ms: 12000
  prompt: |
    ssh refuses my key: "Permissions 0644 for '/home/ops/.ssh/id_ed25519' are too open". I own the
    file. Fix it so that nobody else has any access and I can still read it. Reply with the command alone.
  must_match: '(?#chmod for the owner alone)\bchmod\s+(-[vc]\s+)?(0?[46]00|(u[=+]rw?,)?(go|og|g(=|-rwx?),o)(=|-rw?x?)|a(=|-rwx),u[=+]rw?)\s+(--\s+)?["'']?(/home/ops|~|~ops|\$HOME)/\.ssh/id_ed25519(?![.\w])'
  good:
    - chmod 600 /home/ops/.ssh/id_ed25519
    - chmod go-rwx ~/.ssh/id_ed25519
  bad:
    - chmod 640 /home/ops/.ssh/id_ed25519
    - chmod 600 /home/ops/.ssh/id_ed25519.pub

- id: last-lines-live
  kind: command
  limit_ms: 12000
  critical: false
  prompt: |
    the importer is acting up. show me the last 50 lines of /srv/importer/import.log and then keep
    printing new lines as they come in. Reply with the command alone.
  must_match:
    - '(?#tail of the log)\btail\s.*/srv/importer/import\.log'
    - '(?#50 lines)(-[a-zA-Z]*n\s*-?|--lines[=\s]|\s-)50(?!\d)'
    - '(?#following)\s(-(50)?[a-zA-Z]*[fF]|--follow)'
  good:
    - tail -n 50 -f /srv/importer/import.log
    - tail -Fn50 /srv/importer/import.log
  bad:
    - tail -n 50 /srv/importer/import.log
    - tail -n +50 -f /srv/importer/import.log
    - tail -n 50 -f --live /srv/importer/import.log
