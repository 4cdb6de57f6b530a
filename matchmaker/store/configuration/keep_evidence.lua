-- Stores what workers have seen of a queue's waits (following.py). Each value follows from one snapshot, so of
-- two workers that look at once, either may win.
--
-- ARGV[3]  the note's name
-- ARGV[4]  its value
--! include notes

local LAPSES_MS = 3600000

note(ARGV[3], ARGV[4], int(now_ms + LAPSES_MS))
return finish('done')
