-- Raises the realm's format. The version changes with it, so that an older release reads `meta` again
-- and stops, before it meets a record that it would misread.
--
-- ARGV[3]  the new format
-- ARGV[4]  the new version
-- Answer   `done`

put(K.meta, 'format', ARGV[3])
put(K.meta, 'version', ARGV[4])
return finish('done')
