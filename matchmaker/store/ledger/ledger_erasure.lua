-- Records that a player was erased, and the settings' history as that left it.
--
-- ARGV[3]  the digest of their id
-- ARGV[4]  their placeholder
--! include lasting_settings

begin_step('erasure', '')
journal('erasures', ARGV[3], false, ARGV[4])
journal('configs', 'history', false, get(K.configs, 'history'))
return finish('done')
