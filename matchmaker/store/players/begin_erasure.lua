-- Notes that an erasure is under way, so that a repeat after a crash uses the same placeholder, and audits it.
--
-- ARGV[3]  the note's name
-- ARGV[4]  a placeholder, for an erasure that is new
-- Answer   the placeholder to use
--! include notes

local RESUMED_WITHIN_MS = 7 * 86400000

local placeholder = get(K.notes, ARGV[3]) or ARGV[4]
note(ARGV[3], placeholder, int(now_ms + RESUMED_WITHIN_MS))
return finish(placeholder)
