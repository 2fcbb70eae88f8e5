import { Accordion, Button, Code, Group, List, SimpleGrid, Stack, Text, TextInput } from '@mantine/core'
import { useState } from 'react'
import { backend } from '../../api/backend'
import { refresh, useDevice } from '../../api/queries'
import { messageOf } from '../../ui/errors'
import { tell, useJob } from '../../ui/jobs'

/** "192.168.1.5:4737" is easier to read out than the multiaddr that holds it. */
const hostAndPort = (address: string) =>
  address.replace(/^\/ip4\/([^/]+)\/tcp\/(\d+).*/, '$1:$2').replace(/^\/ip6\/([^/]+)\/tcp\/(\d+).*/, '[$1]:$2')

function Addresses({ label, addresses }: { label: string; addresses: string[] }) {
  if (addresses.length === 0) return null
  return (
    <Group gap={6}>
      <Text c="dimmed">{label}</Text>
      {addresses.map((address) => (
        <Code key={address}>{hostAndPort(address)}</Code>
      ))}
    </Group>
  )
}

/** What to check when devices do not find each other, and a way to connect by address. */
export function ConnectionHelp({ urgent }: { urgent: boolean }) {
  const device = useDevice().data
  const [address, setAddress] = useState('')
  const { job, error, run } = useJob()

  async function add() {
    await backend.AddPeer(address.trim())
    setAddress('')
    tell('Address added. DoltSwarm keeps trying it.')
    await refresh(['device'])
  }

  return (
    <Accordion variant="contained" radius={10} defaultValue={urgent ? 'help' : null}>
      <Accordion.Item value="help">
        <Accordion.Control>
          <Text component="span" fw={600}>
            {urgent ? 'No other member can be found' : 'Someone missing?'}
          </Text>
        </Accordion.Control>
        <Accordion.Panel>
          <SimpleGrid cols={2} spacing="xl">
            <List spacing={6}>
              <List.Item>Is DoltSwarm open, and not paused, on the other device?</List.Item>
              <List.Item>Are both on the same Wi-Fi or cable network? Guest Wi-Fi often keeps devices apart.</List.Item>
              <List.Item>Is a VPN on, or is a firewall blocking DoltSwarm?</List.Item>
              <List.Item>If all is well, type the address that the other device shows here.</List.Item>
            </List>
            <Stack gap="xs">
              <form
                onSubmit={(event) => {
                  event.preventDefault()
                  run(add)
                }}
              >
                <TextInput
                  label="The other device’s address"
                  placeholder="192.168.1.20:4737"
                  value={address}
                  error={error ? messageOf(error) : undefined}
                  onChange={(event) => setAddress(event.target.value)}
                  inputContainer={(input) => (
                    <Group gap="xs" grow preventGrowOverflow={false} wrap="nowrap">
                      {input}
                      <Button type="submit" size="sm" flex="none" loading={Boolean(job)} disabled={!address.trim()}>
                        Connect
                      </Button>
                    </Group>
                  )}
                />
              </form>
              <Addresses label="This device is at" addresses={device?.addresses ?? []} />
              <Addresses label="Added by hand:" addresses={device?.peers ?? []} />
            </Stack>
          </SimpleGrid>
        </Accordion.Panel>
      </Accordion.Item>
    </Accordion>
  )
}
