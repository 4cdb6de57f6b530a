-- Closes an erasure, once.
--
-- ARGV[3]  the name of its note
-- ARGV[4]  its audit entry, or empty if it found nothing
--! include notes audit

if get(K.notes, ARGV[3]) then
  note(ARGV[3], false, false)
  if ARGV[4] ~= '' then audit(ARGV[4]) end
end
return finish('done')
