-- Adds one entry to the audit trail.
--
-- ARGV[3]  the entry
-- ARGV[4]  a token for this call
--! include audit once

if not is_repeat(ARGV[4]) then
  remember_call(ARGV[4])
  audit(ARGV[3])
end
return finish('done')
