-- Records how far a migration has come. The version changes at its start and its end, so that every process
-- reads `meta` again: an older release then stops, before it meets a record that it would misread.
--
-- ARGV[3]  the new format
-- ARGV[4]  the progress that the caller saw, or empty
-- ARGV[5]  the new progress, or empty at the end
-- ARGV[6]  the new version, or empty to keep it
-- Answer   1, or 0 if another process got further first

if (get(K.meta, 'migration') or '') ~= ARGV[4] then return finish(0) end
put(K.meta, 'format', ARGV[3])
put(K.meta, 'migration', ARGV[5] ~= '' and ARGV[5])
if ARGV[6] ~= '' then put(K.meta, 'version', ARGV[6]) end
return finish(1)
