-- The batch. A worker numbers its batches, and the reply to its last is kept, so that each takes effect once.

if mode == 'work' or mode == 'replay' then
  local last_serial, last_reply
  local kept = call('HGET', replies, me)
  if kept then last_serial, last_reply = cmsgpack.unpack(kept) end
  if last_serial == serial and last_reply then
    last_reply[1] = 'replayed'
    return last_reply
  end
  if mode == 'replay' or dead[me] or (last_serial ~= serial and last_serial ~= serial - 1) then return {'expired'} end
end

if mode ~= 'read' then remove_dead_workers() end
if mode == 'join' then
  forget_old_processes()
  if call('ZCARD', workers) == 0 then run = run + 1 end
elseif mode == 'rejoin' or mode == 'recover' then
  take_back_own_crashes()
  run = math.max(run, known_run)
end
-- Live workers notice a loss within a sixth of their lease. Let them restore their items before any is run again.
if mode == 'recover' then call('HSET', meta, 'claims_from', now + math.floor(lease / 3)) end

if mode ~= 'work' and #ARGV == at then say(token, run) end
while at < #ARGV do requests[word()]() end
if mode == 'read' then return out end

if mode ~= 'leave' then
  call('ZADD', workers, now + lease, me)
  call('HSET', replies, me, cmsgpack.pack(serial, is_unrepeatable and out))
end
call('HSET', meta, 'run', run, 'pending', totals[PENDING], 'running', totals[RUNNING], 'succeeded', totals[SUCCEEDED],
     'failed', totals[FAILED], 'keys', call('EXISTS', unpack(KEYS)), 'mark:' .. process, mark)
if mode == 'leave' then forget_process(process) end
return out
