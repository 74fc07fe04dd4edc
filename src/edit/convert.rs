//! Moving an attribute to another domain.

use crate::Result;
use crate::compute::passes::convert;
use crate::compute::{Channel, Job, Lists, Writable};
use crate::mesh::{Attribute, Domain, Mesh, Query};

/// Each element of `domain` gets the mean of those that it touches or, for integers, the commonest
/// and then lowest value. One that touches none gets zero.
pub fn converted(job: &mut Job, mesh: &Mesh, old: &Attribute, domain: Domain) -> Result<Attribute> {
    let (name, value_type) = (old.name(), old.value_type());
    if domain == old.domain() {
        return Ok(old.clone());
    }
    let touching = touching(job, mesh, [domain, old.domain()])?;
    let count = mesh.count(domain);
    let mut values = Writable::unfilled(job, name, count * value_type.size())?;
    if value_type.scalar().is_integer() {
        for column in (0..value_type.components()).map(|i| old.column(Channel::Component(i))) {
            let mut labels = Writable::words(job, touching.items.word_count())?;
            let counts = convert::list_labels(job, count, &touching, column, &mut labels)?;
            let labels = Lists::sorted(job, touching.offsets.clone(), labels)?;
            convert::commonest(job, count, &labels, &counts, column, &mut values)?;
        }
    } else {
        convert::mean(job, count, &touching, old.column(Channel::Magnitude), &mut values)?;
    }
    Ok(Attribute::from_buffer(domain, name, value_type, values.freeze()))
}

/// For each element of the first domain those of the second that it touches, some more than once.
fn touching(job: &mut Job, mesh: &Mesh, domains: [Domain; 2]) -> Result<Lists> {
    let (topology, has_edges) = (mesh.topology(), domains.contains(&Domain::Edge));
    let sides = has_edges.then(|| topology.items(job, Query::FE)).transpose()?;
    let count = mesh.count(Domain::Corner) << usize::from(has_edges);
    let [keys, values] = domains.map(|domain| {
        convert::incident(job, count, domain as usize, topology.corners(), sides.as_ref())
    });
    Lists::grouped(job, mesh.count(domains[0]), &keys?, (1, 0), Some(&values?))
}
