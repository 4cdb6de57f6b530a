-- Keeps the receipt of a keyed call whose change is safe to repeat by itself for a while.
--
-- ARGV[3]  the receipt's name
-- ARGV[4]  its value
--! include once

remember_key({ARGV[3], ARGV[4]})
return finish('done')
